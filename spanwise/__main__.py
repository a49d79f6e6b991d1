from spanwise.cli import main

# The server's processes import this module again as they start.
if __name__ == "__main__":
    main()
