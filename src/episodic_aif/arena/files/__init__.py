"""Animal-AI's arena files, read in the old or the current spelling and written in the current one."""

from episodic_aif.arena.files.folders import arena_files, load_arenas
from episodic_aif.arena.files.reading import load_arena_file
from episodic_aif.arena.files.slips import ArenaFileWarning
from episodic_aif.arena.files.writing import dump_arena

__all__ = ["ArenaFileWarning", "arena_files", "dump_arena", "load_arena_file", "load_arenas"]
