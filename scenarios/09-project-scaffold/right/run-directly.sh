# The Makefile runs the script by its #! line.
set -e
bash "$LAB_SCENARIO/solution.sh"
cd wordcount
{ echo '#!/usr/bin/env python3'; cat src/wordcount.py; } > edited
mv edited src/wordcount.py
chmod +x src/wordcount.py
sed 's|python3 src/|./src/|' Makefile > edited
mv edited Makefile
