"""From a melody to its score: note values, bars, repeats and lines, engraved by verovio."""
