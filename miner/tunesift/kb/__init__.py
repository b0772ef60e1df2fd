"""The knowledge base, and the only part of tunesift that knows RDF.

`__init__.pyi` lists all that the rest may use. A `Snapshot` reads, and `editing` changes.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
