// SPDX-License-Identifier: MIT
/* What `tdat latency --json` and `tdat explain --json` print. */
#include <fnmatch.h>

#include "arguments.h"
#include "source.h"

struct inquiry {
	struct source *source;
	struct tdat_selection selection;
	struct tdat_latency_opts latency;
	struct tdat_explain_opts explain;
};

typedef struct tdat_error *answer_fn(const struct inquiry *inquiry, struct tdat_cursor *cursor,
				     FILE *json);

static bool is_listed(const char *const *globs, const char *name)
{
	while (*globs && fnmatch(*globs, name, 0) != 0)
		globs++;
	return *globs;
}

static struct tdat_error *read_tracers(const struct inquiry *inquiry,
				       struct tdat_tracer_case **cases, size_t *count)
{
	struct tdat_reader *reader = inquiry->source->reader;
	const char *const *globs = inquiry->selection.instances;
	const struct tdat_instance_info *instance;

	for (unsigned int i = 0; (instance = tdat_reader_instance(reader, i)); i++) {
		struct tdat_error *err;

		if (!instance->has_latency_text || (globs && !is_listed(globs, instance->name)))
			continue;
		err = tdat_tracer_case_read(reader, i, inquiry->latency.worst_count,
					    &cases[*count]);
		if (err && tdat_error_code(err) != TDAT_ERR_NOT_FOUND)
			return err;
		*count += !err;
		tdat_error_free(err);
	}
	return NULL;
}

static struct tdat_error *measure(const struct inquiry *inquiry, struct tdat_cursor *cursor,
				  FILE *json)
{
	struct tdat_latency_findings findings = { .size = sizeof(findings),
						  .reader = inquiry->source->reader };
	struct tdat_tracer_case **cases =
		calloc(tdat_reader_info(findings.reader)->instance_count, sizeof(*cases));
	struct tdat_latency *latency = NULL;
	struct tdat_error *err = NULL;

	if (!cases)
		return out_of_memory();
	if (!inquiry->latency.kinds)
		err = read_tracers(inquiry, cases, &findings.tracer_case_count);
	if (!err && !(err = tdat_latency_measure(cursor, &inquiry->latency, &latency))) {
		findings.latency = latency;
		findings.tracer_cases = (const struct tdat_tracer_case *const *)cases;
		err = tdat_latency_print_json(&findings, json);
	}
	tdat_latency_free(latency);
	for (size_t i = 0; i < findings.tracer_case_count; i++)
		tdat_tracer_case_free(cases[i]);
	free(cases);
	return err;
}

static struct tdat_error *explain(const struct inquiry *inquiry, struct tdat_cursor *cursor,
				  FILE *json)
{
	struct tdat_explanation *explanation = NULL;
	struct tdat_error *err = tdat_explain(cursor, &inquiry->explain, &explanation);

	if (!err)
		tdat_explanation_print_json(explanation, inquiry->source->reader, json);
	tdat_explanation_free(explanation);
	return err;
}

static struct tdat_error *write_answer(struct inquiry *inquiry, answer_fn *answer, FILE *json)
{
	struct tdat_cursor *cursor = NULL;
	struct tdat_error *err =
		source_open_cursor(inquiry->source, &cursor) ?: answer(inquiry, cursor, json);

	if (!err)
		source_note_losses(inquiry->source, cursor);
	tdat_cursor_close(cursor);
	return err ?: fflush(json) || ferror(json) ? out_of_memory() : NULL;
}

static PyObject *ask(struct inquiry *inquiry, answer_fn *answer)
{
	PyObject *result = NULL;
	PyThreadState *thread;
	char *text = NULL;
	size_t size = 0;
	FILE *json = open_memstream(&text, &size);

	if (!json)
		return PyErr_NoMemory();
	inquiry->latency.size = sizeof(inquiry->latency);
	inquiry->latency.selection = &inquiry->selection;
	inquiry->explain.size = sizeof(inquiry->explain);
	inquiry->explain.latency = &inquiry->latency;
	thread = source_enter(inquiry->source);
	if (source_leave(inquiry->source, thread, write_answer(inquiry, answer, json)))
		result = PyBytes_FromStringAndSize(text, (Py_ssize_t)size);
	fclose(json);
	free(text);
	return result;
}

static void release_inquiry(struct inquiry *inquiry)
{
	release_selection(&inquiry->selection);
}

static PyObject *call_latency(PyObject *module, PyObject *args)
{
	CLEANUP(release_inquiry) struct inquiry inquiry = { 0 };
	unsigned int worst;
	int exact;

	if (!PyArg_ParseTuple(args, "O&O&IIp", parse_source, &inquiry.source, parse_selection,
			      &inquiry.selection, &inquiry.latency.kinds, &worst, &exact))
		return NULL;
	inquiry.latency.worst_count = worst;
	inquiry.latency.percentile_memory = exact ? SIZE_MAX : 0;
	return ask(&inquiry, measure);
}

static PyObject *call_explain(PyObject *module, PyObject *args)
{
	CLEANUP(release_inquiry) struct inquiry inquiry = { 0 };
	unsigned long long threshold;
	unsigned int worst, detail;
	int by_task, sum_up;

	if (!PyArg_ParseTuple(args, "O&O&IIppKI", parse_source, &inquiry.source, parse_selection,
			      &inquiry.selection, &inquiry.latency.kinds, &worst, &by_task, &sum_up,
			      &threshold, &detail))
		return NULL;
	inquiry.latency.worst_count = worst;
	inquiry.explain.by_task = by_task;
	inquiry.explain.sum_up = sum_up;
	inquiry.explain.threshold = threshold;
	inquiry.explain.detail = detail;
	return ask(&inquiry, explain);
}

static PyObject *call_latency_kinds(PyObject *module, PyObject *none)
{
	const struct tdat_latency_kind_info *kind;
	PyObject *names = PyList_New(0);
	bool ok = names;

	for (unsigned int i = 0; ok && (kind = tdat_latency_kind_info(i)); i++)
		ok = append(names, PyUnicode_FromString(kind->name));
	return finish_list(names, ok);
}

PyMethodDef finding_calls[] = {
	{ "latency", call_latency, METH_VARARGS, NULL },
	{ "explain", call_explain, METH_VARARGS, NULL },
	{ "latency_kinds", call_latency_kinds, METH_NOARGS, NULL },
	{ 0 },
};
