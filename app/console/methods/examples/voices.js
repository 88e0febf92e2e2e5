// Three invented writers with two passages each, for the authorship page.

export const RECTOR = [
  `It was upon the evening of the third day, and after a journey of no inconsiderable fatigue, that \
we arrived at the house of my uncle; a mansion which, though it had long ceased to be the admiration \
of the county, retained in its decay such an air of dignity as could not be regarded without \
respect. The avenue, by which we were obliged to approach it, had been suffered to fall into \
neglect; and the few servants who still adhered to the fortunes of the family were of an age at \
which little can be expected, and from which nothing ought to be required. My uncle, who had been \
apprised of our coming, received us at the door with a civility in which there was more of habit \
than of affection; nor could I forbear to remark, that the eye with which he surveyed our baggage \
was that of a man who is computing the probable duration of a visit. I have since had occasion to \
believe that in this opinion I did him some injustice; for it is the misfortune of those who have \
lived much alone, that the feelings which they are most desirous to express are precisely those for \
which they have lost the language. We were conducted, however, to an apartment of tolerable \
comfort, in which a fire had been kindled; and having partaken of such refreshment as the lateness \
of the hour would permit, we retired to that repose of which we all stood so much in need.`,
  `Of all the charitable institutions by which our parish has been distinguished, there is none \
which was begun with greater zeal, or which has been attended with less advantage, than the \
library; an establishment which owed its existence to the bequest of a lady, who, having never been \
known to open a book, was naturally disposed to entertain the highest opinion of their efficacy. \
The trustees, to whom the execution of her design had been committed, were men of unquestionable \
probity; but as no two of them could be brought to agree upon the principle by which the volumes \
ought to be chosen, the greater part of the fund was consumed in the dinners at which that question \
was debated. I would not be understood to censure a proceeding in which I had myself some share; \
nor can I persuade myself, that the poor, for whose benefit the whole had been intended, were in \
any degree sensible of their loss. It is the nature of such undertakings, that the good which they \
accomplish is seldom that which was proposed; and if the minds of the labourers have not been \
enlarged, it must at least be acknowledged that the innkeeper, who had long been in circumstances \
of some difficulty, has been enabled to provide for a numerous family with a decency of which he \
had almost begun to despair.`,
];

export const DRIVER = [
  `I got to the depot about six. Nobody was there yet. I sat down on the step and waited, and after a \
while Joe came up the road with the dog. He didn't say anything. He just got out his keys and opened \
up, and we went in and put the coffee on. It was cold in there. You could see your breath. I asked \
him if the truck was fixed and he said he didn't know. He said he'd had a look at it, but he wasn't \
going to promise anything. So I went out back and tried it. It turned over a couple of times and \
quit. I tried it again. Then I got out and kicked the tire, and that didn't help, and I went back \
in. Joe had the radio on. He looked at me and I looked at him. Well, he said, I told you. He hadn't \
told me, but I let it go. We drank the coffee. It wasn't any good, but it was hot. Around seven the \
boss called up and wanted to know where I was. I said I was right here. He didn't think that was \
funny. He said I'd better get going, and I said I'd like to, and then he hung up. I put on my gloves \
and went out and got under the truck. The dog came and lay down by my feet. It started to snow. I \
didn't mind it much. I'd been in worse places, and I wasn't in any hurry.`,
  `We went down to the lake on Sunday. It was just me and the kid. He'd never been out in a boat and \
he didn't want to get in. I told him it was all right. He stood there and looked at it for a while, \
and then he got in and sat down and held on. I rowed out past the point. There wasn't any wind. I \
fixed up a line for him and showed him how to hold it, and then I sat back and pulled my hat down. \
He asked me how long it would take. I said I didn't know. He said his mother always knew. I said I \
guessed she did. We sat there about an hour and nothing happened. Then he got a bite and stood up, \
and I got him by the belt and pulled him down. He'd let go of the pole. We watched it go off across \
the water. He didn't cry, but he wanted to. I said it was an old pole and I'd been going to throw it \
out anyway. It wasn't so, but he didn't know that. We ate the sandwiches and I let him row. He \
couldn't do it. We went around and around. It was getting dark when we got back, and he went to \
sleep in the car. I drove slow. I didn't want to wake him up, and I didn't much want to get home.`,
];

export const AUNT = [
  `My dear, you really must forgive me for not writing sooner, but we have been so dreadfully busy \
with the wedding that I have scarcely had a moment to myself! Of course Lucy looked perfectly \
lovely, as she always does, and her mother cried so very much that we were all quite anxious about \
her. Do you remember the little church where we used to go when we were girls? Well, they have \
painted it, and I am sure you would never know it now, for it is really quite pretty. I wore my grey \
silk, which you always say makes me look like a pigeon, and I do think you are perhaps a little \
right, only one cannot always be buying new things, can one? Everybody asked after you, and I told \
them all that you are ever so much better, so you must be sure to be so when you come. And oh, my \
dear, the cake! I am almost ashamed to tell you how much of it I have eaten, but it seems such a \
pity to let it spoil, and I know you will understand. Do write very soon and tell me everything, \
because I am always thinking of you, and I shall be quite miserable until I hear. Are you really \
wearing your warm things? I do hope so, for you are never half so careful as you ought to be.`,
  `You will never guess what has happened, so I suppose I must tell you at once: we have a cat! I am \
sure I cannot think how it came about, for you know I have always said that I would never have one, \
but she looked so very wet and so dreadfully thin that I really had not the heart to shut the door. \
Of course she is only to stay until we can find her people, though I am beginning to think that \
perhaps she has none, poor little thing. Do you think it is very wrong to let her sleep on the bed? \
Cook says that I shall be sorry, and I dare say she is quite right, as she always is, but it is so \
nice to have somebody to talk to in the evenings, is it not? I have been ever so good about the \
garden, and you will be perfectly astonished when you see my roses, which are really almost as fine \
as yours. And now, my dear, when are you coming? You must not say that you are too busy, because I \
shall not believe you, and your room is quite ready. Do bring your old boots, for the lane is so \
very muddy, and do tell me if there is anything you cannot eat. I am counting the days, and so, I am \
sure, is the cat!`,
];
