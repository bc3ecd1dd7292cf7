from grader.import_path import InstalledOnly

with InstalledOnly():
    from grader.cli import main

    main(prog_name="grader")
