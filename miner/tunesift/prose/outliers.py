"""The categories of outliers in words."""

from tunesift.model.results.verdict import ERROR, GENUINE, INTRO

CATEGORIES = {
    GENUINE: "a whole piece of music that sounds unlike the rest of its group, or has an unusual "
    "form. The word is from the literature on outliers, and says nothing of whether the recording "
    "is authentic",
    ERROR: "a measurement that cannot be right, such as a tempo of zero",
    INTRO: "a short piece, such as an introduction or an interlude",
    "speech": "talk, not music",
    "noise": "noise or silence, not music",
    "sound effect": "an everyday sound or an effect, not music",
}


def category_words(category: str) -> str:
    return f"unusual music (“{GENUINE}”)" if category == GENUINE else category
