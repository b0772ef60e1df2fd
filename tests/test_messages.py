"""Messages keep their kind and fields, and each front end words them for its own user."""

import json
import pickle
from dataclasses import asdict

from tunesift.errors import InputError, Message, Notice, worded
from tunesift.prose.notices import summed_up
from tunesift.workbench.hints import in_workbench


def test_a_message_is_the_terminals_text_wherever_it_goes():
    message = Message("{!r} has {:,}; {--tab:{}} or {tunesift add}", "{0}", 1234, "{x} 5%")
    text = "'{0}' has 1,234; --tab {x} 5% or `tunesift add`"
    assert message == text
    record = json.loads(json.dumps(asdict(Notice(message, "a.csv", 2))))
    assert record == {"message": text, "file": "a.csv", "line": 2}
    error = pickle.loads(pickle.dumps(InputError(Message("No: {}.", message), "a.csv", 2)))
    assert str(error) == f"a.csv, line 2: No: {text}."
    assert worded(error, lambda name, value: name.upper()) == (
        "a.csv, line 2: No: '{0}' has 1,234; --TAB or TUNESIFT ADD."
    )


def test_notices_are_summed_up_by_kind_and_not_by_their_words():
    strays = [Notice(Message("a stray {} here", sign), f"{sign}.abc") for sign in "wxyz"]
    others = [Notice(f"is damaged: {cause}", "a.mid") for cause in ("cut", "old", "odd", "new")]
    lines = list(map(str, summed_up(strays + others)))
    assert lines == ["4 files, such as w.abc: a stray w here", *map(str, others)]


def test_the_workbench_names_its_controls_and_leaves_a_users_text_alone():
    message = Message("{!r} is hidden; {--tab} reads it, and {--keep:source} shows it", "--labels")
    assert in_workbench(InputError(message, "a.xlsx")) == (
        "a.xlsx: '--labels' is hidden; “Its tabs to read” reads it, and “source” in "
        "“Publish more than the usual” shows it"
    )
