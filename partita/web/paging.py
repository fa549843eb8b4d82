"""Long lists, a page at a time."""

from flask import request

from partita.core.parsing import whole_number

PAGE = 50


def page_number() -> int:
    return whole_number(request.args.get("page", 1), "The page", 1, 10_000_000)
