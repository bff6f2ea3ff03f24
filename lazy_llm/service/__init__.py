"""What a user can ask for, once for the editor and the shell."""
