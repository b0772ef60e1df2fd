"""Messages as the workbench words them, with its controls in place of options and commands."""

from tunesift.errors import as_typed, worded

_PLACES = {
    "--labels": "“The sheet” (under Add)",
    "--tab": "“The tabs to read” (under Add)",
    "--label": "“Use” (under Dimensions)",
    "--taxonomy": "“Arrange the classes” (under Dimensions)",
    "--encoding": "the encoding (among the other options under Add)",
    "--voice": "the voice (among the other options under Add)",
    "--transcribe": "“Write down the melody” (under Add)",
    "--by": "“Which classes” (under Ask)",
    "--class": "“Or only this class” (under Ask)",
    "--against": "“set against” (under Ask)",
    "--where": "“Keep to” (under Ask)",
    "--without": "“Leave out” (under Ask)",
    "--control": "“Controls” (under Ask)",
    "--family": "“Count once” (among the controls under Ask)",
    "--ignore": "“Compare across” (among the controls under Ask)",
    "--tonic": "“Count scale degrees from the last note” (under Ask)",
    "--at": "“Where in the tune” (under Ask)",
    "--trait": "“Which traits” (under Ask)",
    "--license": "“Licence” (under Export)",
    "--contact": "“Your e-mail address” (under Links)",
    "--keep": "“Publish more than the usual” (under Export)",
    "--base": "“The address under which it will be published” (under Export)",
    "--question": "the questions to tick (under Export)",
    "--new": "“A new class”",
    "tunesift add": "the page Add",
    "tunesift rerun": "“Run the outdated ones again” (under Steps)",
    "tunesift history": "“History” (under Steps)",
    "tunesift undo": "“Undo” (under Steps)",
    "tunesift merge": "“Working together” (under Steps)",
    "tunesift similar": "“Similar tunes” (on the tune's page)",
    "tunesift style train": "“Learn the styles” (under Recordings)",
    "tunesift style update": "“Learn the styles” (under Recordings)",
}


def _control(name: str, value: str) -> str:
    if name not in _PLACES:
        return as_typed(name, value)
    is_choice = name.startswith("--") and value.islower()  # Not a placeholder, such as NAME.
    return f"“{value}” in {_PLACES[name]}" if is_choice else _PLACES[name]


def in_workbench(told: object) -> str:
    """The text of a message, notice or error for a user who has no command line."""
    return str(worded(told, _control))
