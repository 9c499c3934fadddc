import sys

from asvm_ros.cli.main import main

sys.exit(main())
