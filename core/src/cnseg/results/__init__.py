"""What is done with a result folder of any kind: opening, exporting and plotting it."""
