"""The Python interface. It reads the same settings as the command.

Each function imports what it needs itself, so that `import evgrade` stays light.
"""
