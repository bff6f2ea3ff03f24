"""Request handlers. The engine imports every module here."""
