# Fifteen tasks for the repository in repo/. Each one's test fails until its module is written.
profile: scripted
costCeilingUsd: 1
tasks:
  - id: words
    title: Add words
    prompt: Write src/words.js, whose `words` splits text into lower-case words, keeping apostrophes inside them.
    validate: [node test/words.test.js]
  - id: sentences
    title: Add sentences
    prompt: Write src/sentences.js, whose `sentences` splits text into trimmed sentences.
    validate: [node test/sentences.test.js]
  - id: syllables
    title: Add syllables
    prompt: Write src/syllables.js, whose `syllables` estimates an English word's syllables from its groups of vowels, not counting a silent e.
    validate: [node test/syllables.test.js]
  - id: mean
    title: Add mean
    prompt: Write src/mean.js, whose `mean` gives the mean of a list of numbers, or null for an empty one.
    validate: [node test/mean.test.js]
  - id: median
    title: Add median
    prompt: Write src/median.js, whose `median` gives the median of a list of numbers, or null for an empty one.
    validate: [node test/median.test.js]
  - id: tally
    title: Add tally
    prompt: Write src/tally.js, whose `tally` counts the items of a list into a Map.
    validate: [node test/tally.test.js]
  - id: stop-words
    title: Add isStopWord
    prompt: Write src/stop-words.js, whose `isStopWord` says whether a word is too common to be a keyword.
    validate: [node test/stop-words.test.js]
  - id: columns
    title: Add columns
    prompt: Write src/columns.js, whose `columns` lays rows of two cells out in aligned columns.
    validate: [node test/columns.test.js]
  - id: ngrams
    title: Add ngrams
    prompt: Write src/ngrams.js, whose `ngrams` gives every run of n words in a text.
    dependsOn: [words]
    validate: [node test/ngrams.test.js]
  - id: reading-time
    title: Add readingTime
    prompt: Write src/reading-time.js, whose `readingTime` gives the whole minutes that a text takes at 200 words a minute.
    dependsOn: [words]
    validate: [node test/reading-time.test.js]
  - id: frequencies
    title: Add frequencies
    prompt: Write src/frequencies.js, whose `frequencies` lists a text's words with their counts, most frequent first.
    dependsOn: [words, tally]
    validate: [node test/frequencies.test.js]
  - id: sentence-length
    title: Add sentenceLength
    prompt: Write src/sentence-length.js, whose `sentenceLength` gives the mean and median number of words in a sentence.
    dependsOn: [words, sentences, mean, median]
    validate: [node test/sentence-length.test.js]
  - id: keywords
    title: Add keywords
    prompt: Write src/keywords.js, whose `keywords` gives the n most frequent words that are not stop words.
    dependsOn: [frequencies, stop-words]
    validate: [node test/keywords.test.js]
  - id: reading-ease
    title: Add readingEase
    prompt: Write src/reading-ease.js, whose `readingEase` gives a text's Flesch reading ease, rounded.
    dependsOn: [sentence-length, syllables]
    validate: [node test/reading-ease.test.js]
  - id: report
    title: Add report
    prompt: Write src/report.js, whose `report` prints a text's keywords, reading ease and reading time.
    dependsOn: [keywords, reading-ease, reading-time, columns]
    validate: [node test/report.test.js]
