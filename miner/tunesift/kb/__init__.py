"""The knowledge base. The only part of tunesift that knows RDF."""
