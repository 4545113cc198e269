"""Uses what is installed and installs what is missing. Only the standard library may be imported here."""
