"""Trains split Match² on a user's own archive."""
