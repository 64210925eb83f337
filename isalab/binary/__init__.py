"""From assembly text to executables and back: assembler, linker, ELF files, disassembler."""
