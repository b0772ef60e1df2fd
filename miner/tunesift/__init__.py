"""tunesift finds the motifs that each genre or region favours and avoids.

Each command is a function here: `tunesift.add`, `tunesift.mine`, `tunesift.query` and so on.
`__init__.pyi` lists them. Each is imported when it is first used, so that start-up stays quick.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
