"""Keeps schemathesis from asking Ibid to fetch an address that it made up."""

import re

import schemathesis

_ADDRESS = re.compile(r"://|www\.|doi|arxiv|'urls?':", re.IGNORECASE)


@schemathesis.hook
def before_call(context, case, kwargs):
    if _ADDRESS.search(repr(case.body)):
        case.body = {}
