"""A collection that is edited at random for years, and what must hold of its knowledge base."""

import random
import shutil
from collections import Counter
from dataclasses import dataclass, field

import tunesift
from support.corpora import SCALE, append_turtle, write_book
from support.midi import write_midi
from tunesift.kb.file import storage
from tunesift.kb.rdf.terms import RDFS
from tunesift.kb.workspace import Workspace
from tunesift.model.melody.melody import Melody

PITCHES = [60, 62, 64, 65, 67, 69, 71, 72, 74, 76, 77, 79, 81, 83]


@dataclass(eq=False)
class Song:
    """`versions` are its melodies, the present one last. A song of a MIDI file has no title."""

    name: str
    title: str
    versions: list = field(default_factory=list)
    is_worked_on: bool = False


class Archive:
    """`files` maps each path to its entries, as (number, song)."""

    def __init__(self, folder, seed):
        self.root, self.kb, self.rng = folder / "tunes", folder / "kb.ttl", random.Random(seed)
        self.files, self.songs, self.names, self.log = {}, [], 0, []
        self.unread, self.questions = set(), 0
        for name in ("a/one.abc", "a/two.abc", "b/three.abc"):
            self.files[name] = [(n + 1, self.new_song("Gan Ainm")) for n in range(3)]
        for number in range(1, 4):
            self.files[f"m/{number:02}.mid"] = [(1, self.new_song(""))]

    def fresh(self, stem):
        self.names += 1
        return f"{stem}{self.names}"

    def new_song(self, title):
        place, notes = 6, []
        for _ in range(self.rng.randint(24, 64)):
            place = min(max(place + self.rng.choice([-3, -2, -1, -1, 0, 1, 1, 2, 3]), 0), 13)
            notes.append(place)
        title = title and self.rng.choice([title, self.fresh("Tune ")])
        self.songs.append(Song(self.fresh("song"), title, [tuple(notes)]))
        self.unread.add(self.songs[-1])
        return self.songs[-1]

    def present(self):
        return list(dict.fromkeys(song for entries in self.files.values() for _, song in entries))

    def book(self, least=1):
        books = [
            name for name, own in self.files.items() if name.endswith(".abc") and len(own) >= least
        ]
        return self.rng.choice(books) if books else None

    def folder(self):
        return self.rng.choice(sorted({name.partition("/")[0] for name in self.files}))

    def put(self, song):
        if song.title:
            entries = self.files.setdefault(self.book() or "a/one.abc", [])
            entries.insert(self.rng.randint(0, len(entries)), (self.rng.randint(1, 6), song))
        else:
            self.files[f"m/00{self.fresh('')}.mid"] = [(1, song)]

    def take(self):
        name = self.rng.choice(list(self.files))
        _, song = self.files[name].pop(self.rng.randrange(len(self.files[name])))
        if not self.files[name]:
            del self.files[name]
        return song

    def append(self):
        self.put(self.new_song(self.rng.choice(["Gan Ainm", ""])))

    def move(self):
        self.put(self.take())

    def delete(self):
        if len(self.files) > 2:
            self.take()

    def replace(self):
        """Another tune takes a tune's file, number and title."""
        entries = self.files[self.rng.choice(list(self.files))]
        number, old = entries[0]
        entries[0] = number, self.new_song(old.title)
        entries[0][1].title = old.title

    def restore(self):
        if missing := [song for song in self.songs if song not in self.present()]:
            self.put(self.rng.choice(missing))

    def rename_folder(self):
        old, new = self.folder() + "/", self.fresh("folder") + "/"
        self.files = {
            new + n.removeprefix(old) if n.startswith(old) else n: own
            for n, own in self.files.items()
        }

    def copy_folder(self):
        old, new = self.folder() + "/", self.fresh("copy") + "/"
        # Equal entries that are all new may be a catalogue's own; the tests name those cases.
        self.files |= {
            new + name.removeprefix(old): known
            for name, own in self.files.items()
            if name.startswith(old) and (known := [e for e in own if e[1] not in self.unread])
        }

    def split(self):
        if name := self.book(least=2):
            self.files[f"{self.folder()}/{self.fresh('part')}.abc"] = self.files[name][1:]
            del self.files[name][1:]

    def merge(self):
        first, second = self.book(), self.book()
        if first != second:
            self.files[first] += self.files.pop(second)

    def renumber(self):
        if name := self.book():
            self.rng.shuffle(self.files[name])
            self.files[name] = [(n, song) for n, (_, song) in enumerate(self.files[name], 1)]
        folder = self.folder()
        midi = sorted(n for n in self.files if n.startswith(f"{folder}/") and n.endswith(".mid"))
        entries = [self.files.pop(name) for name in midi]
        self.rng.shuffle(entries)
        self.files |= {f"{folder}/{n:02}.mid": own for n, own in enumerate(entries, 1)}

    def retitle(self):
        song = self.rng.choice(self.present())
        song.title = song.title and self.rng.choice(["Gan Ainm", self.fresh("Title ")])

    def edit(self):
        song = self.rng.choice(self.present())
        notes = list(song.versions[-1])
        for _ in range(self.rng.randint(1, 2)):
            place = self.rng.randrange(len(notes))
            notes[place : place + self.rng.randint(0, 1)] = [
                self.rng.randrange(14)
            ] * self.rng.randint(0, 1)
        song.versions.append(tuple(notes))

    def write(self):
        shutil.rmtree(self.root, ignore_errors=True)
        self.root.mkdir()
        for name, entries in self.files.items():
            if name.endswith(".abc"):
                tunes = (
                    (n, s.title, " ".join(SCALE[p] for p in s.versions[-1])) for n, s in entries
                )
                write_book(self.root / name, *tunes)
            else:
                pitches = tuple(PITCHES[place] for place in entries[0][1].versions[-1])
                write_midi(
                    self.root / name,
                    Melody(pitches, tuple(range(len(pitches))), (1,) * len(pitches), 2),
                )

    def add(self, folder=""):
        """A question is answered truly, as its user would."""
        self.write()
        result = tunesift.add(self.kb, self.root / folder)
        self.unread -= {
            s
            for name, own in self.files.items()
            if name.startswith(f"{folder}/" * bool(folder))
            for _, s in own
        }
        song_of = {item.id: song for song, item, _, _ in self.stored()} if result.questions else {}
        if same := {q.new: q.old for q in result.questions if song_of[q.new] is song_of[q.old]}:
            self.questions += len(same)
            tunesift.add(self.kb, same=same)

    def stored(self):
        """Each stored or absent tune's song, by its melody alone; with its comments and genres."""
        workspace = Workspace(storage.load(self.kb))
        holdings, graph = workspace.items, workspace.document.graph
        songs = {
            tuple(PITCHES[p] for p in notes): song for song in self.songs for notes in song.versions
        }
        for item in (*holdings.all(), *holdings.all_absent()):
            iri = holdings.iris.get(item.id)
            genres = iri and workspace.store("genre").names_of(iri)
            yield (
                songs[item.melody.pitches],
                item,
                graph.texts(iri or holdings.absent[item.id], RDFS.comment),
                genres,
            )

    def work(self):
        """Half the tunes get a comment, and a genre that no file gives."""
        rows = ["id,decision,proposed,score"]
        for song, item, _, _ in self.stored():
            if self.rng.random() < 0.5 or len(rows) == 1:
                song.is_worked_on = True
                append_turtle(self.kb, f':tune_{item.id} rdfs:comment "{song.name}" .')
                rows.append(f"{item.id},yes,reel,")
        (sheet := self.kb.with_name("decisions.csv")).write_text("\n".join(rows))
        tunesift.add(self.kb, labels=sheet)

    def check(self, *, is_whole):
        stored = list(self.stored())
        comments = Counter(comment for _, _, own, _ in stored for comment in own)
        assert comments == Counter(song.name for song in self.songs if song.is_worked_on), self.log
        active = {}
        for song, item, own, genres in stored:
            assert own in ([], [song.name]), self.log
            if genres is not None:
                assert (genres == ["reel"]) == song.is_worked_on == bool(own), self.log
                assert active.setdefault(song, item) is item, self.log
        for song in self.present() if is_whole else ():
            assert active[song].melody.pitches == tuple(PITCHES[p] for p in song.versions[-1]), (
                self.log
            )


CHANGES = ("append", "move", "delete", "replace", "restore", "rename_folder", "copy_folder", "split", "merge", "renumber", "retitle", "edit")  # fmt: skip


def curate(folder, seed, rounds=4):
    """Returns how many questions had to be answered with yes."""
    archive = Archive(folder, seed)
    archive.add()
    archive.work()
    for left in reversed(range(rounds)):
        for change in archive.rng.choices(CHANGES, k=archive.rng.randint(1, 4)):
            archive.log.append(change)
            getattr(archive, change)()
        part = archive.folder() if left and archive.rng.random() < 0.3 else ""
        archive.log.append(f"add {part}")
        archive.add(part)
        archive.check(is_whole=not part)
    return archive.questions
