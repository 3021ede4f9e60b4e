# SPDX-License-Identifier: MIT
"""A short cut into polars.

Given a dictionary column, polars spells out the word of each row and looks it up among its
categories, which takes as long as reading the trace. Here it looks up each batch's words once.
Strings come as the views that it would otherwise have to make.
"""

from __future__ import annotations

import polars

from . import _core

# With fewer, the calls here cost more than they save.
LEAST_ROWS = 20_000


class Stream:
    def __init__(self, capsule: object) -> None:
        self.capsule = capsule

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self.capsule


def read_frame(capsule: object) -> polars.DataFrame:
    # polars.DataFrame() would plan and run a query to do the same.
    return polars.Series(Stream(capsule)).struct.unnest()


def look_up(
    frame: polars.DataFrame, position: int, dictionaries: object, sizes: list[tuple[int, int]]
) -> polars.Expr:
    indexes = polars.nth(position)
    texts = polars.Series(Stream(dictionaries))
    if len(texts) == len(sizes) and not frame.to_series(position).null_count():
        if len(distinct := set(texts)) == 1:
            return polars.lit(distinct.pop(), dtype=polars.Categorical)
    words = texts.cast(polars.Categorical)
    chunks, row, word = [], 0, 0
    for row_count, word_count in sizes:
        dictionary = polars.lit(words.slice(word, word_count))
        chunks.append(dictionary.gather(indexes.slice(row, row_count)))
        row += row_count
        word += word_count
    return polars.concat(chunks, rechunk=False)


def make_frame(store: _core.Store, rows: int) -> polars.DataFrame:
    if rows < LEAST_ROWS:
        return read_frame(_core.replay(store))
    batches, columns = _core.take_apart(store)
    frame = read_frame(batches)
    names = frame.columns
    return frame.with_columns(look_up(frame, *each).alias(names[each[0]]) for each in columns)
