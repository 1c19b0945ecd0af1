"""`python -m konjunktur` is the `konjunktur` command."""

from konjunktur.commands import main

if __name__ == "__main__":
    main(prog_name="konjunktur")
