// SPDX-License-Identifier: MIT
/* Which tables a trace has, and their columns. */
#include "source.h"

static PyObject *describe_table(const struct tdat_table *table)
{
	const struct tdat_table_info *info = tdat_table_info(table);

	return Py_BuildValue("yO&i", info->name, decode_string, info->meaning, !info->event);
}

static PyObject *call_list_tables(PyObject *module, PyObject *capsule)
{
	const struct tdat_table *table;
	struct source *source;
	PyObject *list;
	bool ok = true;

	if (!parse_source(capsule, &source) || !(list = PyList_New(0)))
		return NULL;
	for (size_t i = 0; ok && (table = tdat_tables_at(source->tables, i)); i++)
		ok = append(list, describe_table(table));
	return finish_list(list, ok);
}

/* The arguments are a source and a name. NULL if an exception is raised. */
static const struct tdat_table *parse_table(PyObject *args)
{
	const struct tdat_table *table;
	struct source *source;
	const char *name;

	if (!PyArg_ParseTuple(args, "O&y", parse_source, &source, &name) ||
	    !raise_error(tdat_tables_find(source->tables, name, &table)))
		return NULL;
	return table;
}

static PyObject *call_find_table(PyObject *module, PyObject *args)
{
	const struct tdat_table *table = parse_table(args);

	return table ? describe_table(table) : NULL;
}

static PyObject *call_list_columns(PyObject *module, PyObject *args)
{
	const struct tdat_table *table = parse_table(args);
	PyObject *list = table ? PyList_New(0) : NULL;
	const struct tdat_column_info *column;
	bool ok = list;

	for (size_t i = 0; ok && (ok = raise_error(tdat_table_column(table, i, &column))) && column;
	     i++)
		ok = append(list, Py_BuildValue("yO&i", column->name, decode_string,
						column->meaning, column->on_request));
	return finish_list(list, ok);
}

PyMethodDef table_calls[] = {
	{ "list_tables", call_list_tables, METH_O, NULL },
	{ "find_table", call_find_table, METH_VARARGS, NULL },
	{ "list_columns", call_list_columns, METH_VARARGS, NULL },
	{ 0 },
};
