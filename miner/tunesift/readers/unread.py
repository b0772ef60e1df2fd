"""Music files of formats that are not read, and how to convert them."""

_EXPORT = "open it in {} and export MusicXML"
_FORMATS = {
    (".ly", ".ily"): (
        "LilyPond",
        "add a \\midi block to its score, and give the MIDI file that LilyPond then writes",
    ),
    (".sib",): ("Sibelius", _EXPORT.format("Sibelius")),
    (".mus", ".musx", ".etf"): ("Finale", _EXPORT.format("Finale")),
    (".dorico",): ("Dorico", _EXPORT.format("Dorico")),
    (".cap", ".capx"): ("Capella", _EXPORT.format("Capella or MuseScore")),
    (".gp", ".gp3", ".gp4", ".gp5", ".gpx"): ("Guitar Pro", _EXPORT.format("MuseScore")),
    (".ptb",): ("Power Tab", _EXPORT.format("MuseScore")),
    (".tef",): ("TablEdit", _EXPORT.format("TablEdit")),
    (".enc",): ("Encore", _EXPORT.format("Encore")),
    (".ove",): ("Overture", _EXPORT.format("Overture or MuseScore")),
    (".bww",): ("Bagpipe Music Writer", _EXPORT.format("MuseScore")),
    (".nwc", ".nwctxt"): ("NoteWorthy Composer", "open it there and export MIDI"),
    (".mu2",): ("Mus2", "open it there and export MusicXML or MIDI"),
    (".pdf",): (
        "PDF",
        "scan it with a music reader such as Audiveris, correct the result and export MusicXML",
    ),
}
UNREAD = {
    ending: f"{name} is not read; {advice}"
    for endings, (name, advice) in _FORMATS.items()
    for ending in endings
}
