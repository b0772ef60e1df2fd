"""Limits on input. Each is far above real use; input past one is refused at once."""

FILE_BYTES = 64 * 2**20
MIDI_BYTES = 8 * 2**20
UNPACKED_BYTES = 64 * 2**20  # Of an .mxl file's score, or a spreadsheet's parts.
SHEET_CELLS = 20_000_000
VOICES = 1000
NOTES_PER_TUNE = 100_000  # Notes, rests and bars, after repeats are played.
QUARTERS_PER_TUNE = 1_000_000
NESTING = 100  # Brackets in a part order, XML elements, levels of a taxonomy.
PATTERN_LENGTH = 64
ALIGNED_NOTES = 1000  # A longer melody is compared by its opening. Scores must fit 16 bits.
COLUMN_NOTES = 3000  # Of one tune as it is played, when it is shown note for note.
ALIGNED_TUNES = 1000  # Note for note, in one table.
LEARNT_PAIRS = 5_000_000  # Tunes times classes, where a classifier must learn over 30 classes.
MATRIX_TUNES = 10_000
UPLOAD_BYTES = 16 * 2**30  # Of one file that is given to the workbench.
DEPOSIT_BYTES = 32 * 2**30  # Unpacked.
FORM_BYTES = 16 * 2**20
QUERY_CHARACTERS = 100_000
QUERIED_NOTES = 20_000_000  # Notes, or occurrences, as resources for a query.
EXPORTED_NOTES = 2_000_000
PERMUTATIONS = 100_000
QUERY_BYTES = 4 * 2**30  # Memory for one served query, beyond what the data takes.
ANSWER_BYTES = 256 * 2**20
# The patches of a history: steps, and bytes or so many times the knowledge base, whichever is more.
HISTORY_STEPS = 1000
HISTORY_BYTES = 50 * 10**6
HISTORY_TIMES_FILE = 2
VERSES = 100
SYLLABLE_LENGTH = 200  # Characters.
