"""Canvas's API: the `client`, and the commands `fetch` and `post`."""
