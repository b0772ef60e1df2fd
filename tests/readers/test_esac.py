from support.running import read_one

RECORDS = """BOOK
CUT[First song
    its first line]
REG[Europa, Mitteleuropa,
    Tirol
KEY[A0001A.08  F 2/4]
MEL[-5_  1_.2  (345)4_  ^_
    0_  7b_+1#_ //] >>
FCT[Ballade, Tod]

F[BOOK
CUT[Bad song]
KEY[A0002  08  G 2/4]
MEL[1_2_
    9__ //] >>

CUT[Third]
KEY[A0003  16 Bb FREI]
MEL[1__]
MEL[2 x //]
"""


def test_records(tmp_path):
    result = read_one(tmp_path, "a.sm", RECORDS)
    first, third = result.as_records()
    assert first["pitches"] == [60, 65, 67, 69, 70, 72, 70, 75, 78]
    assert first["durations"] == ["1", "3/2", "1/2", "1/3", "1/3", "1/3", "2", "1", "1"]
    assert first["labels"] == {
        "genre": ["Ballade", "Tod"],
        "place": ["Europa > Mitteleuropa > Tirol"],
    }
    assert (first["id"], first["title"], first["metre"], first["key"]) == (
        "a-a0001a",
        "First song",
        "2/4",
        "F",
    )
    assert result.tunes[0].melody.bar_numbers == (0, 1, 2, 3, 4)
    assert (third["pitches"], third["metre"]) == ([70, 72], None)
    assert (result.skipped[0].line, result.warnings[0].line) == (15, 20)
