from ibid_gateway.cli import main

main()
