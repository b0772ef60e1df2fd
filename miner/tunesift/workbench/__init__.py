"""The local web application. Like the command line, it acts only by calling tasks."""
