"""What a Hugging Face Space runs; the same as `translator serve`."""

from translator.cli.serve import serve

if __name__ == "__main__":
    serve()
