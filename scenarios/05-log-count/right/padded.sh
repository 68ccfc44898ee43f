# Padded as wc pads on macOS, with no final newline.
set -e
printf '%8d' "$(grep -c '" 500 ' access.log)" > count.txt
