"""From a form that was filled in to the call that it asks for. Each form is one function."""

import hashlib
from collections.abc import Callable, Collection, Mapping, Sequence
from datetime import datetime
from pathlib import Path

import tunesift
from tunesift.errors import UsageError
from tunesift.model.melody.viewpoint import MIXED
from tunesift.model.names import first_free, slug
from tunesift.model.questions.question import Question, Several, options_of
from tunesift.model.questions.tunes import (
    FindQuestion,
    MotifQuestion,
    PortraitQuestion,
    TraitQuestion,
)
from tunesift.prose.outline import with_synonym
from tunesift.support.arguments import KB_ENDINGS
from tunesift.workbench.calls import Call, near
from tunesift.workbench.earlier_copies import at_earlier_places, before_renaming
from tunesift.workbench.fields import Form
from tunesift.workbench.uploads import Delivery, beside

Asked = Call | tuple[Call, Delivery]
FORMS: dict[str, Callable[[Form], Asked]] = {}


class ClashError(Exception):
    """An upload clashes with earlier files, whose names it has by their folder. The user must say
    what is meant."""


def _form(function: Callable[[Form], Asked]) -> Callable[[Form], Asked]:
    FORMS[function.__name__.replace("_", "-")] = function
    return function


def _delivery(form: Form, files: Mapping[Path, Path], whole: Sequence[str] = ()) -> Delivery:
    """Different files of one name are kept apart, in folders such as added-2."""
    top = beside(form.kb, "files")
    ways = [Delivery(folder, files, whole) for folder in (top, *sorted(top.glob("added-[0-9]*")))]
    clashes = {near(way.folder): names for way in ways if (names := way.clashes())}
    contested = {name for names in clashes.values() for name in names if Path(name) in files}
    for way in sorted(ways, key=lambda own: -sum((own.folder / n).exists() for n in files)):
        is_known = contested and all((way.folder / name).exists() for name in contested)
        if form["clash"] == near(way.folder) or not clashes or (is_known and not way.clashes()):
            return way
    if form["clash"] != "both":
        raise ClashError(clashes)
    name = first_free(["added"], lambda name: name == "added" or (top / name).exists())
    return Delivery(top / name, files, whole)


@_form
def add(form: Form) -> Asked:
    staged = form.staged
    sheet, tables = staged.sheet, staged.tables
    unwanted = {Path(name) for name in tables if name not in staged.of_features}
    folder = {name: file for name, file in staged.files.items() if name.parts[1:]}
    singles = {n: f for n, f in staged.files.items() if n not in folder and n not in unwanted}
    sheets = {name: file for name, file in staged.files.items() if name == Path(sheet)}
    copies, is_apart = beside(form.kb, "files"), form["clash"] == "both"
    singles = singles if is_apart else at_earlier_places(copies, singles)
    folders = [*{name.parts[0] for name in folder if name not in unwanted}]
    delivery = _delivery(form, folder | singles | sheets, folders)
    if delivery.folder == copies:
        delivery.outdated = before_renaming(copies, folder)
    paths = [near(delivery.folder / name) for name in (*map(Path, folders), *singles)]
    paths += [own for own in form.paths("paths") if Path(own) not in unwanted]
    labels = near(delivery.folder / sheet) if sheets else sheet
    if not (paths or labels or form["title"] or form["transcribe"]):
        raise UsageError("Choose a folder, some files or a sheet first.")
    options: dict[str, object] = {"labels": labels, "transcribe": bool(form["transcribe"])}
    options |= {name: form[name] for name in ("title", "voice", "encoding")}
    options |= {"tab": form.all("tab"), "key": form["key"]} if labels else {}
    return Call("Adding", "add", [paths], options | {"restore": form.all("restore")}), delivery


@_form
def transcribe(form: Form) -> Asked:
    file = near(form.kb.resolve().parent / form["file"])
    return Call("Writing down the melody", "add", [[file]], {"transcribe": True})


@_form
def same(form: Form) -> Asked:
    return Call("Joining two versions", "add", options={"same": {form["new"]: form["old"]}})


@_form
def dimension(form: Form) -> Asked:
    column = form.needed("column", "Choose a column.")[0]
    label = {column.replace("=", " "): column} if "=" in column else [column]
    return Call(f"Making {column} a dimension", "add", options={"label": label})


@_form
def ranges(form: Form) -> Asked:
    column, way = form.needed("column", "Choose a column.")[0], form["ranges"]
    if way.endswith(("of", "at")):
        way += (
            " " + form.needed("numbers", "Give the size of a step, or the numbers to split at.")[0]
        )
    name = form["name"] or column
    return Call(f"Making {name} a dimension", "add", options={"label": {name: f"{column} {way}"}})


@_form
def remove_dimension(form: Form) -> Asked:
    name = form["dimension"]
    return Call(f"Removing the dimension {name}", "remove", options={"dimension": name})


@_form
def remove_sheet(form: Form) -> Asked:
    sheet = near(form.kb.resolve().parent / form["sheet"])
    return Call(f"Taking back {form['sheet']}", "remove", options={"sheet": sheet})


@_form
def remove(form: Form) -> Asked:
    return Call(f"Removing {form['title'] or form['item']}", "remove", [form["item"]])


def outline_digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def _arranging(form: Form, title: str, outline: str) -> Asked:
    name, files = form["dimension"], form.files("taxonomy")
    if not files:
        (file := form.inbox.place(form["batch"], "outline")).parent.mkdir(exist_ok=True)
        file.write_text(outline, "utf-8", newline="")
        files = {Path(f"hierarchy-{slug(name)}.txt"): file}
    delivery = Delivery(beside(form.kb, "files"), files)
    taxonomy = {name: near(delivery.folder / min(files))}
    return Call(title, "add", options={"taxonomy": taxonomy}), delivery


@_form
def hierarchy(form: Form) -> Asked:
    name = form["dimension"]
    is_stale = outline_digest(tunesift.outline(form.kb, name)) != form["digest"]
    if is_stale and not form.files("taxonomy"):
        raise UsageError(
            "These classes have changed since this page was opened, in another tab or program. "
            "Copy your outline, if you want to keep it, and reload the page."
        )
    return _arranging(form, f"Arranging {name}", "".join(form.values.get("outline", ())))


@_form
def respell(form: Form) -> Asked:
    name, heir = form["name"], form["heir"]
    if not (outline := with_synonym(tunesift.outline(form.kb, form["dimension"]), name, heir)):
        raise UsageError("These two cannot be merged from here. Use “Arrange the classes”.")
    return _arranging(form, f"Merging {name} into {heir}", outline)


def _options(form: Form, kind: type[Question]) -> dict[str, object]:
    """A question's options, each from the field of its name."""
    given: dict[str, object] = {}
    for name, option in options_of(kind).items():
        texts = form.all(option.flag.removeprefix("--"))
        number = next((own for own in (int, float) if option.kind in (own, own | None)), str)
        try:
            given[name] = texts if option.kind == Several or not texts else number(texts[0])
        except ValueError:
            raise UsageError(f"{option.help} That is a number, and {texts[0]!r} is none.") from None
    return given


@_form
def ask(form: Form) -> Asked:
    """The page sends only the fields that go with `what`."""
    own, against = form["class"], form["against"]
    classes = {"by": form.all("by"), "class_": own, "against": against}
    what = form["what"]
    if what == "pair" and not (own and against):
        raise UsageError("Choose the two classes.")
    if what in ("portraits", "pair"):
        options = _options(form, PortraitQuestion) | classes
        return Call("Drawing portraits", "portrait", options=options)
    if what == "traits":
        return Call("Comparing traits", "traits", options=_options(form, TraitQuestion) | classes)
    if what == "one":
        pattern = form.needed("pattern", "Type the motif, or pick its notes.")[0]
        options = _options(form, FindQuestion) | classes | {"viewpoint": form["its-viewpoint"]}
        return Call("Looking for the motif", "find", [pattern], options)
    views = form.needed("viewpoint", "Tick at least one kind of motif.")
    plain = [view for view in views if view != MIXED]
    if form["linked"] and plain:
        views = ["+".join(plain), *({*views} - {*plain})]
    options = _options(form, MotifQuestion) | classes | {"viewpoint": views}
    return Call("Looking for motifs", "mine", options=options)


@_form
def forget(form: Form) -> Asked:
    return Call("Forgetting a question", "remove", options={"question": form["question"]})


@_form
def search(form: Form) -> Asked:
    for name, file in form.files("sound").items():
        kept = Path("searches", f"{datetime.now():%Y-%m-%d-%H%M%S}-{name.name}")
        delivery = Delivery(beside(form.kb, "files"), {kept: file})
        return Call("Searching", "search", [near(delivery.folder / kept)]), delivery
    raise UsageError("Record something, or choose a file, first.")


@_form
def label(form: Form) -> Asked:
    item, name, title = form["item"], form["dimension"], form["title"] or form["item"]
    if form["undo"]:
        return Call(f"Taking back the {name} of {title}", "label", [item], {"undo": name})
    labels = {name: form.needed("label", f"Name the {name}.")[0]}
    return Call(
        f"Deciding the {name} of {title}", "label", [item, labels], {"new": bool(form["new"])}
    )


@_form
def family(form: Form) -> Asked:
    options = {way: form["way"] == way for way in ("join", "part", "undo")}
    return Call("Deciding a family", "families", [form.all("tune")], options)


@_form
def rerun(form: Form) -> Asked:
    title = "Forgetting outdated analyses" if form["drop"] else "Running the analyses again"
    return Call(title, "rerun", options={"drop": bool(form["drop"])})


@_form
def undo(form: Form) -> Asked:
    if not (step := form["step"]).isdecimal():
        raise UsageError("Choose a step to undo.")
    return Call(f"Undoing step {step}", "undo", [int(step)])


@_form
def forget_history(form: Form) -> Asked:
    return Call("Erasing the past", "history", options={"forget": True})


@_form
def merge(form: Form) -> Asked:
    for name, file in form.files("copy").items():
        kept = Path("colleagues", f"{datetime.now():%Y-%m-%d-%H%M%S}", name.name)
        delivery = Delivery(beside(form.kb, "files"), {kept: file})
        return Call(f"Joining {name.name}", "merge", [near(delivery.folder / kept)]), delivery
    raise UsageError("Choose your colleague's knowledge base first.")


@_form
def settle(form: Form) -> Asked:
    """A disagreement is known by its words, since the numbers move up as others are settled."""
    numbers = [d.number for d in tunesift.merge(form.kb).disputes if str(d) == form["dispute"]]
    if not numbers:
        raise UsageError("That has been settled or changed since. Reload the page.")
    way = "take" if form["take"] else "keep"
    return Call("Settling a disagreement", "merge", options={way: numbers[0]})


@_form
def analyse(form: Form) -> Asked:
    titles = {
        "suspects": "Looking for doubtful labels",
        "outliers": "Looking for outliers",
        "style_train": "Learning the styles",
        "style_evaluate": "Testing the style model",
        "style_predict": "Predicting styles",
    }
    if (function := form["analysis"]) not in titles:
        raise UsageError(f"There is no analysis {function!r}.")
    return Call(titles[function], function, options={"by": form["by"]})


@_form
def link(form: Form) -> Asked:
    source = form["source"]
    delivery = _delivery(form, form.files("graph") if source == "file" else {})
    options: dict[str, object] = {
        "only": form.needed("only", "Tick what is to be linked."),
        "language": form["language"].replace(",", " ").split(),
        "contact": form["contact"],
    }
    if source == "endpoint":
        options["endpoint"] = form.needed("endpoint", "Give the endpoint's address.")[0]
        options["profile"] = form["profile"]
    elif source == "file" and delivery.files:
        options["graph"] = near(delivery.folder / min(delivery.files))
    elif source != "wikidata":
        raise UsageError("Choose where to look, and the file if it is one.")
    return Call("Looking for links", "link", options=options), delivery


@_form
def decide_link(form: Form) -> Asked:
    arguments = [form["item"], form["match"], form["decision"]]
    return Call(f"Deciding a link of {form['item']}", "decide_link", arguments)


@_form
def report(form: Form) -> Asked:
    out = near(beside(form.kb, "exports") / "report")
    return Call("Writing the report", "report", options={"out": out, "keep": form.all("keep")})


def _new_file(form: Form, name: str, endings: Collection[str]) -> str:
    folder, ending = beside(form.kb, "exports"), form["ending"]
    if ending not in endings:
        raise UsageError("Choose a format.")
    stem = first_free([f"{form.kb.stem}-{name}"], lambda own: (folder / f"{own}{ending}").exists())
    return near(folder / f"{stem}{ending}")


@_form
def paper(form: Form) -> Asked:
    options: dict[str, object] = {name: form[name] for name in ("title", "author")}
    options |= {name: form.all(name) for name in ("question", "finding", "classes", "keep")}
    return Call(
        "Writing the paper", "paper", [_new_file(form, "paper", (".docx", ".tex"))], options
    )


@_form
def export(form: Form) -> Asked:
    out = _new_file(
        form, "deposit" if form["ending"] == ".zip" else "public", (*KB_ENDINGS, ".zip")
    )
    options: dict[str, object] = {name: bool(form[name]) for name in ("inferred", "notes")}
    options |= {name: form[name] for name in ("title", "author", "license", "base")}
    options["keep"] = form.all("keep")
    return Call("Exporting", "export", [out], options)
