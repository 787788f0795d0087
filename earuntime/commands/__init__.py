"""One file for each command. Each imports the library inside its function, which keeps --help quick."""
