from tunesift.model.melody.viewpoints import VIEWPOINTS, WORDS_UNDER

WORDLESS = [name for name, view in VIEWPOINTS.items() if WORDS_UNDER not in view.needs]
