"""Canvas's API: `client` and its `objects`, and the commands `fetch` and `post`."""
