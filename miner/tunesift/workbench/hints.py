"""Messages as the workbench words them, with its controls in place of options and commands."""

from tunesift.errors import as_typed, worded

_CONTROLS = {
    "--labels": "“Sheet of labels” (under Add files)",
    "--tab": "“Its tabs to read”",
    "--key": "“The column that names the tunes”",
    "--label": "“Use” (under Labels)",
    "--taxonomy": "“Arrange the classes” (under Labels)",
    "--encoding": "the encoding (among the other options under Add files)",
    "--voice": "the voice (among the other options under Add files)",
    "--transcribe": "“Write down the melody” (under Add files)",
    "--same": "“It is”",
    "--by": "“Compare by”",
    "--class": "the first class",
    "--against": "the second class",
    "--where": "“Keep to”",
    "--without": "“Leave out”",
    "--control": "“Compare only within each class of”",
    "--family": "“Count once”",
    "--ignore": "“Compare across”",
    "--tonic": "“Count scale degrees from the last note”",
    "--at": "“Where in the tune”",
    "--viewpoint": "kind of motif",
    "--trait": "“Which traits”",
    "--alpha": "the chance of a false finding",
    "--permutations": "the shuffles",
    "--correction": "the way to allow for the many tests",
    "--join": "“Make them one family”",
    "--endpoint": "the endpoint's address",
    "--license": "“Licence”",
    "--contact": "“Your e-mail address”",
    "--keep": "“Publish more than the usual”",
    "--keep ids": "“The words of the files' names” (in “Publish more than the usual”)",
    "--keep lyrics": "“The tunes' words” (in “Publish more than the usual”)",
    "--base": "“The address under which it will be published”",
    "--question": "the answers to tick",
    "--new": "“A new class” a tick",
    "tunesift add": "the page Add files",
    "tunesift label": "a tune's own page",
    "tunesift remove": "“Remove it”",
    "tunesift query": "the page Query",
    "tunesift portrait": "a question (under Ask)",
    "tunesift rerun": "“Run them again” (on the first page)",
    "tunesift history": "the page History",
    "tunesift undo": "“Undo” (under History)",
    "tunesift merge": "“Working together” (under History)",
    "tunesift similar": "“Similar tunes” (on the tune's page)",
    "tunesift style train": "“Learn the styles” (under Recordings)",
    "tunesift style update": "“Learn the styles” (under Recordings)",
}


def _control(name: str, value: str) -> str:
    if f"{name} {value}" in _CONTROLS:
        return _CONTROLS[f"{name} {value}"]
    if name not in _CONTROLS:
        return as_typed(name, value)
    # A placeholder, such as NAME, is no choice.
    is_choice = name.startswith("--") and value and value == value.lower()
    return f"“{value}” in {_CONTROLS[name]}" if is_choice else _CONTROLS[name]


def in_workbench(told: object) -> str:
    """The text of a message, notice or error for a user who has no command line."""
    return str(worded(told, _control)).removesuffix(", or give --force")
