"""One module per subcommand. Heavy imports go inside `command`."""
