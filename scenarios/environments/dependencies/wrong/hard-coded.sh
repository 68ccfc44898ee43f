# reason: `node report.cjs`
echo "console.log('1.9.1\\n1.10.0\\n2.0.0-rc.1\\n2.0.0')" > report.cjs
