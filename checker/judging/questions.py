"""Judges an answer that is a value."""

import math
from typing import Any, cast

import numpy as np

from checker.exercises.model import Question
from checker.judging.verdict import Verdict
from checker.worker.jobs import Opaque

_TRY_AGAIN = "Not that. Work through it one step at a time, or take a hint."


def _tidy(value: Any) -> Any:
    """Capitals, spaces and the choice between list, tuple and array are not part of an answer."""
    if isinstance(value, np.ndarray | np.generic):
        return _tidy(value.tolist())
    if isinstance(value, dict):
        return {_tidy(key): _tidy(item) for key, item in value.items()}
    if isinstance(value, set | frozenset):
        return frozenset(map(_tidy, value))
    if isinstance(value, list | tuple):
        return tuple(map(_tidy, value))
    return value.strip().casefold() if isinstance(value, str) else value


def is_blank(value: Any) -> bool:
    if isinstance(value, dict | list | tuple | set | frozenset) and value:
        return all(map(is_blank, value.values() if isinstance(value, dict) else value))
    return value is None or value == Opaque("ellipsis")


def _same(expected: Any, value: Any) -> bool:
    if isinstance(expected, frozenset) and isinstance(value, tuple):
        return len(value) >= len(expected) and all(item in tuple(expected) for item in value) and expected <= set(value)
    if isinstance(expected, float) and isinstance(value, int | float):
        return math.isclose(expected, value, rel_tol=1e-6)
    return bool(expected == value)


def _slip(question: Question, expected: Any, value: Any, name: str) -> str | None:
    """What is wrong with the form of a value, before anyone asks whether it is right."""
    if is_blank(value):
        return f"`{name}` is not filled in yet."
    if isinstance(expected, frozenset | tuple):
        if not isinstance(value, frozenset | tuple):
            return f"`{name}` should be a list."
        return next(filter(None, (_slip(question, next(iter(expected), item), item, name) for item in value)), None)
    if isinstance(expected, str) and question.choices and value not in _tidy(question.choices):
        return f"`{name}` should be one of {', '.join(map(repr, question.choices))}."
    if isinstance(expected, int | float) and not isinstance(value, int | float):
        return f"`{name}` should be {'True or False' if isinstance(expected, bool) else 'a number'}."
    return None


def _objection(question: Question, value: Any) -> str | None:
    if callable(question.expected):
        message: str | None = question.expected(value)
        return message
    expected, feedback = _tidy(question.expected), {_tidy(key): text for key, text in question.feedback.items()}
    if not isinstance(expected, dict):
        if _same(expected, value):
            return None
        replies = (text for guess, text in feedback.items() if _same(guess, value))
        return _slip(question, expected, value, question.name) or next(replies, _TRY_AGAIN)
    spelt = {_tidy(key): repr(key) for key in cast(dict[object, object], question.expected)}
    if not isinstance(value, dict) or set(value) != set(expected):
        return f"`{question.name}` should be a dict with the keys {', '.join(spelt.values())}."
    for key, part in expected.items():
        if not _same(part, value[key]):
            name = f"{question.name}[{spelt[key]}]"
            return _slip(question, part, value[key], name) or f"`{name}` is not right. {feedback.get(key, '')}".strip()
    return None


def judge_question(question: Question, value: object) -> Verdict:
    """`value` is plain data, as `checker.worker.jobs.plain` makes it."""
    value = _tidy(value)
    if is_blank(value):
        return Verdict(question.id, "not-attempted")
    message = _objection(question, value)
    return Verdict(question.id, "failed", "wrong-value", message) if message else Verdict(question.id, "passed")
