"""The overview of a project and its people, the inbox, and which projects need attention."""
