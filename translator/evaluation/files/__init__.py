"""The files that people bring and take: sentences, test sets, judgements and exports."""
