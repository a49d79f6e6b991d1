"""Django's PostgreSQL backend, made to keep and compare values as SQLite does."""
