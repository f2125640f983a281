"""What the pages and figures share: the page shell, the genome viewer and the style."""
