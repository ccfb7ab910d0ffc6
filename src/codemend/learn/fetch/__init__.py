"""Getting a library's releases and documents: from an index, an archive, a folder, a repository or a site."""
