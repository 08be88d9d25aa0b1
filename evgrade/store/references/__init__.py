"""Stored records that references may mean, jobs' matches, and people's manual matches."""
