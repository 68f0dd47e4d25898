"""What a Hugging Face Space runs; the same as `translator serve`."""

from translator.cli import main

if __name__ == "__main__":
    main(["serve"])
