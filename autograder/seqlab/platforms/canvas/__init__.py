"""Canvas: the zip for "Re-Upload Submissions" (`reupload`), and its API (`client`, `objects`, `fetch` and `post`)."""
