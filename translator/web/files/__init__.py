"""Files that visitors send: where they are kept, and the routes that take and give them."""
