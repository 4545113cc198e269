from warpgrade.cli import main

raise SystemExit(main())
