"""Three short texts, written for the API's examples: two in one voice, and one in another."""

FERRY_HOUSE = (
    "It was towards the close of a wet October that my aunt, who had never in her life been known "
    "to alter an opinion, declared her intention of quitting the ferry house; and I confess that I"
    " received the intelligence with rather more astonishment than regret. The place was damp, and"
    " the society, such as it was, consisted chiefly of a curate and two widows; but she had "
    "endured both for upwards of thirty years, and I could scarcely suppose that either had grown "
    "suddenly intolerable. I ventured, therefore, to inquire whether anything had occurred to "
    "distress her. She replied, with a composure which did not altogether deceive me, that nothing"
    " whatever had occurred; that she was merely tired of the river; and that she would be obliged"
    " to me if I would ring for the candles. I did as I was desired, and the subject was suffered "
    "to drop; but I observed, in the course of the evening, that she twice took a letter from her "
    "workbox, and twice restored it without having read a line. Upon such slender evidence I had, "
    "perhaps, no right to form a conjecture; yet I formed one notwithstanding, and I am bound to "
    "add that it proved, in every particular, to be exceedingly unjust to her, and not a little "
    "discreditable to myself."
)

ORGANIST = (
    "Our organist, who had been appointed upon the recommendation of a bishop, was a person of "
    "whom the parish knew very little, and of whom it was consequently disposed to believe a great"
    " deal; and I confess that I was not much wiser than my neighbours. He lodged over the "
    "saddler's, and his wardrobe, such as it was, appeared to consist of a single coat; but he had"
    " been seen to give a sovereign to a carter, and we could scarcely be expected to overlook so "
    "remarkable a circumstance. My father resolved, therefore, that he should be asked to dinner. "
    "He came, with a punctuality which did not altogether recommend him to the cook; he ate "
    "whatever was set before him; and he listened for upwards of two hours to the history of our "
    "drains. I observed, however, that whenever the coach road was mentioned he became exceedingly"
    " attentive to his plate, and that he once let fall a spoon. My sister was of opinion that he "
    "had been crossed in love; my mother, that he had been in trade; and I, who had read more "
    "novels than either, was persuaded that he had committed a forgery. It is but justice to him "
    "to add that we were all three mistaken, and that he bore our kindness with great patience."
)

NIGHT_SHIFT = (
    "The truck quit outside of town. Ray got out and put the hood up and stood there. It was dark "
    "and he didn't have a light. He could smell something hot. He got back in and tried the key "
    "again and it just clicked. So he walked. It was maybe four miles to the plant and he figured "
    "he could make it by ten if he didn't stop. A car came up behind him and slowed down and then "
    "went on. He didn't blame them. He wouldn't have stopped either. There was a dog at the Miller"
    " place and it ran along the fence and barked at him till the fence ran out. Then it was quiet"
    " again. He thought about the money. He had sixty dollars and the rent was due Friday and now "
    "there was the truck. He went over it a couple of times and it came out the same. When he got "
    "to the gate the guard looked at the clock and then looked at him. You're late, the guard "
    "said. I know it, Ray said. He went in and got his gloves out of the locker and went down to "
    "the line. Nobody said anything. The belt started up and he picked up the first box and put it"
    " on the pallet and reached for the next one."
)
