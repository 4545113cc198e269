"""Reports as text. Everything that a submission wrote is shown as text, never as markup or escapes."""
