"""Questions over everything that can be searched, and the sources of its documents."""
