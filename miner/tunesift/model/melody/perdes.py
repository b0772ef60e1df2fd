"""The names that Turkish music gives its pitches (perde) and its steps, after Arel and Ezgi."""

import re
import unicodedata

# By commas above A4, which is where dügâh is written.
PERDES = {
    -40: "kaba çargâh", -36: "kaba nîm hicâz", -35: "kaba hicâz", -32: "kaba dik hicâz",
    -31: "yegâh", -27: "kaba nîm hisâr", -26: "kaba hisâr", -23: "kaba dik hisâr",
    -22: "hüseynîaşîrân", -18: "acemaşîrân", -17: "dik acemaşîrân", -14: "ırak", -13: "geveşt",
    -10: "dik geveşt", -9: "râst", -5: "nîm zirgüle", -4: "zirgüle", -1: "dik zirgüle",
    0: "dügâh", 4: "kürdî", 5: "dik kürdî", 8: "segâh", 9: "bûselik", 12: "dik bûselik",
    13: "çargâh", 17: "nîm hicâz", 18: "hicâz", 21: "dik hicâz", 22: "nevâ", 26: "nîm hisâr",
    27: "hisâr", 30: "dik hisâr", 31: "hüseynî", 35: "acem", 36: "dik acem", 39: "eviç",
    40: "mâhûr", 43: "dik mâhûr", 44: "gerdâniye", 48: "nîm şehnâz", 49: "şehnâz",
    52: "dik şehnâz", 53: "muhayyer", 57: "sünbüle", 58: "dik sünbüle", 61: "tîz segâh",
    62: "tîz bûselik", 65: "tîz dik bûselik", 66: "tîz çargâh", 70: "tîz nîm hicâz",
    71: "tîz hicâz", 74: "tîz dik hicâz", 75: "tîz nevâ", 84: "tîz hüseynî",
}  # fmt: skip
# By their commas. The bakiye and the tanini are the semitone and the tone.
STEP_NAMES = {1: "koma", 5: "küçük mücennep", 8: "büyük mücennep", 12: "artık ikili"}


def bare_letters(text: str) -> str:
    """A text in small letters without accents, as someone with another keyboard types it."""
    parted = unicodedata.normalize("NFKD", text.casefold().replace("ı", "i"))
    return re.sub("[\u0300-\u036f]", "", parted)


_BY_NAME = {bare_letters(name).replace(" ", ""): commas for commas, name in PERDES.items()}


def perdes_named(text: str) -> list[int] | None:
    """The commas above A4 of a run of perde names, or None if it holds anything else."""
    joined = re.sub(
        r"\b(kaba|nim|dik|tiz|huseyni(?= asiran)|acem(?= asiran))[ -]+", r"\1", bare_letters(text)
    )
    names = re.findall(r"[^\s,;|–-]+", joined)
    return [_BY_NAME[name] for name in names] if names and {*names} <= _BY_NAME.keys() else None
